package simapps

import "github.com/tapgate/tapgate/adb/sim"

// portuguese is every app's second language. It is model-written, not taken from the apps.
var portuguese = sim.Translations{
	"Navigate up": "Navegar para cima", "Go back": "Voltar", "Home": "Início", "Search": "Pesquisar", "Profile": "Perfil",
	"Send": "Enviar", "Message": "Mensagem", "Message…": "Mensagem…", "Reply": "Responder", "Post": "Publicar",
	"Like": "Curtir", "Liked": "Curtido", "Unlike": "Descurtir", "Sign in": "Fazer login",

	"New chat": "Nova conversa", "New Message": "Nova mensagem", "Voice call": "Ligação de voz", "Call": "Ligar",
	"Voice message": "Mensagem de voz", "Record voice message": "Gravar mensagem de voz", "Group": "Grupo",
	"%d new message": "%d nova mensagem", "%d new messages": "%d novas mensagens", "%d members": "%d membros",
	"Sent at %s": "Enviada às %s", "Received at %s": "Recebida às %s", "last seen recently": "visto recentemente",

	"Search in mail": "Pesquisar no e-mail", "Compose": "Escrever", "Compose email": "Escrever e-mail",
	"Subject": "Assunto", "Archive": "Arquivar", "Forward": "Encaminhar",

	"Follow": "Seguir", "Following": "Seguindo", "Requested": "Solicitado", "Comment": "Comentar", "Comments": "Comentários",
	"Send Post": "Enviar post", "Search and explore": "Pesquisar e explorar", "%s posted a photo": "Foto publicada por %s",

	"New post": "Novo post", "%d hours ago": "há %d horas", "%d like": "%d curtida", "%d likes": "%d curtidas",
	"Replying to %s": "Em resposta a %s", "Post your reply": "Publique sua resposta",

	"Sponsored": "Patrocinado", "Go to channel": "Ir para o canal", "play video": "assistir ao vídeo",
	"like this video along with %s other people": "gostar deste vídeo com mais %s pessoas", "Like this video": "Gostar deste vídeo",
	"Dislike this video": "Não gostar deste vídeo", "Subscribe to %s.": "Inscrever-se em %s.", "Unsubscribe from %s.": "Cancelar inscrição de %s.",

	"Song": "Música", "Album": "Álbum", "Play": "Tocar", "Next": "Próxima",

	"Install": "Instalar", "Uninstall": "Desinstalar", "Update": "Atualizar", "Cancel": "Cancelar", "Open": "Abrir",
	"Star rating: %s": "Nota: %s", "Image of app or game icon for %s": "Imagem do ícone de %s",
}
